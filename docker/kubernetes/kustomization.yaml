# kubectl apply -k docker/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - deployment.yaml
  - pod-monitor.yaml    # Needs the Prometheus Operator.
  - scaled-object.yaml  # Needs KEDA.

images:
  - {name: charge, newName: registry.example.com/charge, newTag: "1.0.0"}

# The name carries a hash of the file, so a change to it rolls the pods.
configMapGenerator:
  - name: charge
    files: [app.yaml]
