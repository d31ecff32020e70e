"""Where plans and manifests come from."""
