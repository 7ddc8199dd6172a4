"""Which certificates our TLS clients trust."""

import ssl

import truststore


def system_trust() -> ssl.SSLContext:
    """Trust what the operating system does, as well as Python's own roots. python.org's Python has none."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()
    return context
