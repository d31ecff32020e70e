"""The only code that uses `cryptography`."""
