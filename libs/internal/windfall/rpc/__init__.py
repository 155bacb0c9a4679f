"""The gRPC server: authentication, paging, batches and error statuses."""

from windfall.fields import Fields, timestamp
from windfall.rpc.batch import batch_result_message, run_batch
from windfall.rpc.call import Call, Send
from windfall.rpc.paging import Page

__all__ = ["Call", "Fields", "Page", "Send", "batch_result_message", "run_batch", "timestamp"]
