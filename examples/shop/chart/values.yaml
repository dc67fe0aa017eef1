tag: "3.2.0"
replicas: 2
providerKey: not-a-real-key
