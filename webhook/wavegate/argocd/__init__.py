"""The only code that talks to Argo CD's API."""
