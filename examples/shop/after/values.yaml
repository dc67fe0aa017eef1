providerKey: not-a-real-key-either
