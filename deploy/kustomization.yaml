# docs/operations.md says which Secret this needs. Set newName to where you pushed the image.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: driftgate
resources: [driftgate.yaml]
images:
  - {name: driftgate, newName: driftgate, newTag: 0.3.0}
