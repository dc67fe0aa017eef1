apiVersion: v2
name: driftgate
description: The Driftgate service, and the pusher of a cluster's snapshots
version: 0.3.0
appVersion: 0.3.0
