"""The operators' board and the public winners page.

1. `server.py` serves the static files in `pages/`, the JSON that they fetch, and the WebSocket of live wins.
2. `board.py` gathers the data for the board, and `winners.py` the data for the winners page.
"""
