apiVersion: example.com/v1
kind: Queue
metadata:
  name: orders
spec:
  minWorkers: 2
  maxWorkers: 10
