# Put in the lease that an evaluation gave you
lease: 6f1d0c3e9a7b45d2b8e4f0a1c5d7e923
result: succeeded
