"""Find PII, secrets and injection, and apply a policy. No I/O."""
