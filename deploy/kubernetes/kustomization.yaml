apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [nodes.yaml, services.yaml]

# Where you pushed the image that deploy/Dockerfile builds.
images:
  - {name: baton, newName: baton, newTag: 0.1.0}

# Its name holds a hash, so a changed file restarts the nodes one by one.
configMapGenerator:
  - {name: baton, files: [baton.yaml]}
