"""The live feed of wins.

1. A viewer connects through WatchWins in `rpc.py`, or through the WebSocket in `web/server.py`.
2. `activities.py` checks that the activity exists and is not a draft.
3. `events.py`, in the package above, publishes each win to its activity's feed, on every replica.
4. `feeds.py` sends the win to each viewer, as a message that `messages.py` masks for the public.
5. A worker in `feeds.py` takes off the wins that `index/removals.py` has marked, and tells the viewers.
"""
