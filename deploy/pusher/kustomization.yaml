# For each cluster. docs/snapshots.md says which Secret this needs. Set newName to where you pushed the image.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: driftgate-pusher
resources: [role.yaml, pusher.yaml]
images:
  - {name: driftgate, newName: driftgate, newTag: 0.3.0}
