providerKey: not-a-real-key
