"""Every public RPC over HTTP, in the Connect protocol. It holds no state, and has no rights of its own.

1. `origins` turns away the pages of other sites.
2. `methods` finds the RPC that a path names, `bodies` reads its bytes, and `codecs` makes them a request.
3. `upstream` makes the gRPC call, with the caller's own token.
4. `connect` joins these, and `failures` gives an error its Connect form.
"""
