# Only Quern's own pods reach the RPC port, and only pods labelled as clients reach MySQL and HTTP.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: quern
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: quern }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: quern }
      ports:
        - port: rpc
    - from:
        - podSelector:
            matchLabels: { quern-client: "true" }
      ports:
        - port: mysql
        - port: http
