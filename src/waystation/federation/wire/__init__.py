"""What crosses the network: transports, the handshake and authenticated frames."""
