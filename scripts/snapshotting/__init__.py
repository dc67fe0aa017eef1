"""Takes, pushes and uses snapshots of a real cluster, as a pusher and a CI job do."""
