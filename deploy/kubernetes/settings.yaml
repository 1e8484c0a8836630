# Every node's environment. Any flag can be set here as its QUERN_ variable.
apiVersion: v1
kind: ConfigMap
metadata:
  name: quern
data:
  QUERN_DATA: s3://my-bucket/quern
  AWS_REGION: us-east-1
  # For a store other than Amazon's:
  # AWS_ENDPOINT_URL: https://s3.example.com
