# Put in the lease that an evaluation gave you
lease: PASTE-THE-LEASE-HERE
result: succeeded
