"""The only code that uses the Kubernetes client."""
