"""The neutral form of a request and of a reply, which every dialect maps to and from."""
