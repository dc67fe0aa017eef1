apiVersion: example.com/v1
kind: Queue
metadata:
  name: orders
spec:
  minWorkers: 12
  maxWorkers: 10
