# The images of a CronJob
desired:
  manifests:
    apiVersion: batch/v1
    kind: CronJob
    metadata: {name: invoices}
    spec:
      schedule: "0 3 * * *"
      jobTemplate:
        spec:
          template:
            spec:
              restartPolicy: Never
              initContainers:
                - {name: migrate, image: "shop/migrate:2.0.1"}
              containers:
                - {name: invoices, image: "shop/invoices:7.3.0"}
