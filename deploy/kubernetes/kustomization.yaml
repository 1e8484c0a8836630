# A cluster on S3. docs/deployment.md says how to build the image and make the two secrets.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - settings.yaml
  - coordinator.yaml
  - workers.yaml
  - network-policy.yaml
images:
  - name: quern
    newName: registry.example.com/quern
    newTag: 0.1.0
