from types import SimpleNamespace

import trustme


def issue(folder, name="ca"):
    """An authority, and a certificate from it for loopback that serves both ends of a connection."""
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    leaf = authority.issue_cert("127.0.0.1", "localhost", key_type=trustme.KeyType.RSA)
    files = SimpleNamespace(**{part: folder / f"{name}-{part}.pem" for part in ("ca", "cert", "key")})
    authority.cert_pem.write_to_path(files.ca)
    leaf.cert_chain_pems[0].write_to_path(files.cert)
    leaf.private_key_pem.write_to_path(files.key)
    return files
