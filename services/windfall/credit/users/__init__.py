"""Freezing and erasing users. Both concern every service, and this one coordinates them.

1. `rpc` parses the request.
2. `freezing` or `erasing` stores it, with its entry in the operators' log.
3. The same module tells all the services at once, and then marks the request as finished. If one is down, the
   module's recovery worker keeps trying.
"""
