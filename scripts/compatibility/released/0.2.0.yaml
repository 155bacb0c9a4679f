# What release 0.2.0 promises. `make release` writes this file; `make lint` checks it.
commands:
  windfall:
    --version: bool, default False
    requires: nothing
  windfall apply:
    --dry-run: bool, default False
    --json: bool, default False
    --reason: str, default ''
    --target: str, from $WINDFALL_TARGET
    argument 1: 'file: Path'
    requires: --target file
  windfall archive:
    --checkpoint: Path
    --data: Path
    --json: bool, default False
    --yes: bool, default False
    argument 1: 'campaign: str'
    requires: campaign
  windfall audit:
    --checkpoint: Path
    --data: Path
    --json: bool, default False
    --stuck-after: float, default 300
    --wait: float, default 10
    requires: nothing
  windfall award:
    --amount: int, default 0
    --json: bool, default False
    --reason: str
    --request-id: str, default ''
    --target: str, from $WINDFALL_TARGET
    argument 1: 'user: str'
    argument 2: 'award_id: str'
    requires: --reason --target award_id user
  windfall blacklist:
    --json: bool, default False
    --target: str, from $WINDFALL_TARGET
    argument 1: 'strategy_id: str'
    requires: --target strategy_id
  windfall cancel:
    --json: bool, default False
    --reason: str
    --target: str, from $WINDFALL_TARGET
    argument 1: 'user: str'
    argument 2: 'order_id: str'
    requires: --reason --target order_id user
  windfall clawback:
    --amount: int
    --campaign: str, default ''
    --json: bool, default False
    --reason: str
    --request-id: str, default ''
    --target: str, from $WINDFALL_TARGET
    --unit: str, default 'points'
    argument 1: 'user: str'
    requires: --amount --reason --target user
  windfall close:
    --json: bool, default False
    --reason: str, default ''
    --target: str, from $WINDFALL_TARGET
    argument 1: 'packet_id: str'
    requires: --target packet_id
  windfall codes:
    --add: Path
    --column: str, default ''
    --dry-run: bool, default False
    --encoding: str, default ''
    --json: bool, default False
    --keep-all: bool, default False
    --keep-row: list[int], repeatable
    --reason: str, default ''
    --restore: bool, default False
    --sheet: str, default ''
    --skip-row: list[int], repeatable
    --target: str, from $WINDFALL_TARGET
    --withdraw: Path
    argument 1: 'award_id: str'
    requires: --target award_id
  windfall dcc:
    requires: nothing
  windfall dcc get:
    --json: bool, default False
    --target: str, from $WINDFALL_TARGET
    argument 1: 'key: str'
    requires: --target key
  windfall dcc list:
    --json: bool, default False
    --target: str, from $WINDFALL_TARGET
    requires: --target
  windfall dcc set:
    --json: bool, default False
    --reason: str, default ''
    --target: str, from $WINDFALL_TARGET
    argument 1: 'key: str'
    argument 2: 'value: str'
    requires: --target key value
  windfall dcc unset:
    --json: bool, default False
    --reason: str, default ''
    --target: str, from $WINDFALL_TARGET
    argument 1: 'key: str'
    requires: --target key
  windfall dead-letters:
    requires: nothing
  windfall dead-letters discard:
    --json: bool, default False
    --reason: str
    --target: str, from $WINDFALL_TARGET
    argument 1: 'service: str'
    argument 2: 'id: str'
    requires: --reason --target id service
  windfall dead-letters list:
    --all: bool, default False
    --json: bool, default False
    --target: str, from $WINDFALL_TARGET
    requires: --target
  windfall dead-letters replay:
    --json: bool, default False
    --reason: str
    --target: str, from $WINDFALL_TARGET
    argument 1: 'service: str'
    argument 2: 'id: str'
    requires: --reason --target id service
  windfall dead-letters show:
    --target: str, from $WINDFALL_TARGET
    argument 1: 'service: str'
    argument 2: 'id: str'
    requires: --target id service
  windfall demo:
    --json: bool, default False
    --keep: bool, default False
    --target: str, default ''
    requires: nothing
  windfall dev:
    --data: Path, default 'windfall-data'
    --player: Path
    --port: int, default 50051
    --web-port: int
    requires: nothing
  windfall draw:
    --count: int, default 1
    --json: bool, default False
    --request-id: str, default ''
    --segment: list[str], repeatable
    --target: str, from $WINDFALL_TARGET
    --user: str
    argument 1: 'activity_id: str'
    requires: --target --user activity_id
  windfall end:
    --dry-run: bool, default False
    --json: bool, default False
    --reason: str, default ''
    --refund-draws: bool, default False
    --target: str, from $WINDFALL_TARGET
    --yes: bool, default False
    argument 1: 'campaign: str'
    requires: --target campaign
  windfall erase:
    --json: bool, default False
    --reason: str
    --request-id: str, default ''
    --target: str, from $WINDFALL_TARGET
    --yes: bool, default False
    argument 1: 'user: str'
    requires: --reason --target user
  windfall export:
    --json: bool, default False
    --rename: str
    --shift: str
    --target: str, from $WINDFALL_TARGET
    argument 1: 'campaign: str'
    requires: --target campaign
  windfall freeze:
    --column: str, default ''
    --dry-run: bool, default False
    --encoding: str, default ''
    --from: Path
    --json: bool, default False
    --keep-all: bool, default False
    --keep-row: list[int], repeatable
    --reason: str
    --request-id: str, default ''
    --sheet: str, default ''
    --skip-row: list[int], repeatable
    --target: str, from $WINDFALL_TARGET
    argument 1: 'user: str, default '''''
    requires: --reason --target
  windfall frozen:
    --csv: bool, default False
    --json: bool, default False
    --target: str, from $WINDFALL_TARGET
    --xlsx: Path
    argument 1: 'user: str, default '''''
    requires: --target
  windfall fund:
    --amount: int, default 0
    --json: bool, default False
    --reason: str, default ''
    --request-id: str, default ''
    --target: str, from $WINDFALL_TARGET
    --unit: str, default 'points'
    argument 1: 'company: str'
    requires: --target company
  windfall gateway:
    requires: nothing
  windfall health:
    argument 1: 'address: str'
    requires: address
  windfall log:
    --action: str, default ''
    --actor: str, default ''
    --campaign: str, default ''
    --from: str, default ''
    --json: bool, default False
    --limit: int
    --target: str, from $WINDFALL_TARGET
    --timezone: str, default ''
    --to: str, default ''
    --user: str, default ''
    requires: --target
  windfall lottery:
    requires: nothing
  windfall lottery cancel:
    --json: bool, default False
    --reason: str
    --target: str, from $WINDFALL_TARGET
    --yes: bool, default False
    argument 1: 'lottery_id: str'
    requires: --reason --target lottery_id
  windfall lottery close:
    --json: bool, default False
    --reason: str, default ''
    --target: str, from $WINDFALL_TARGET
    --yes: bool, default False
    argument 1: 'lottery_id: str'
    requires: --target lottery_id
  windfall lottery draw:
    --json: bool, default False
    --public-value: str, default ''
    --reason: str, default ''
    --target: str, from $WINDFALL_TARGET
    --tier: list[str], repeatable
    --yes: bool, default False
    argument 1: 'lottery_id: str'
    requires: --target lottery_id
  windfall lottery enter:
    --json: bool, default False
    --request-id: str, default ''
    --segment: list[str], repeatable
    --target: str, from $WINDFALL_TARGET
    --tickets: int, default 1
    --user: str
    argument 1: 'lottery_id: str'
    requires: --target --user lottery_id
  windfall lottery import:
    --column: str, default ''
    --dry-run: bool, default False
    --encoding: str, default ''
    --json: bool, default False
    --keep-all: bool, default False
    --keep-row: list[int], repeatable
    --reason: str, default ''
    --remove: bool, default False
    --sheet: str, default ''
    --skip-row: list[int], repeatable
    --target: str, from $WINDFALL_TARGET
    --tickets-column: str, default ''
    argument 1: 'lottery_id: str'
    argument 2: 'path: Path'
    requires: --target lottery_id path
  windfall lottery list:
    --campaign: str, default ''
    --json: bool, default False
    --target: str, from $WINDFALL_TARGET
    requires: --target
  windfall lottery replace:
    --json: bool, default False
    --reason: str
    --target: str, from $WINDFALL_TARGET
    --yes: bool, default False
    argument 1: 'lottery_id: str'
    argument 2: 'user: str'
    requires: --reason --target lottery_id user
  windfall lottery show:
    --json: bool, default False
    --target: str, from $WINDFALL_TARGET
    argument 1: 'lottery_id: str'
    requires: --target lottery_id
  windfall migrate:
    --json: bool, default False
    requires: nothing
  windfall odds:
    --activity: str, default ''
    --json: bool, default False
    --target: str, from $WINDFALL_TARGET
    --version: int, default 0
    argument 1: 'strategy_id: str'
    requires: --target strategy_id
  windfall pause:
    --json: bool, default False
    --reason: str, default ''
    --target: str, from $WINDFALL_TARGET
    argument 1: 'activity_id: str'
    requires: --target activity_id
  windfall player-page:
    --gateway: str, default ''
    --title: str, default ''
    argument 1: 'file: Path'
    argument 2: 'folder: Path'
    requires: file folder
  windfall redeem:
    --json: bool, default False
    --quantity: int, default 1
    --request-id: str, default ''
    --segment: list[str], repeatable
    --target: str, from $WINDFALL_TARGET
    --user: str
    argument 1: 'item_id: str'
    requires: --target --user item_id
  windfall refund:
    --json: bool, default False
    --reason: str
    --target: str, from $WINDFALL_TARGET
    argument 1: 'user: str'
    argument 2: 'order_id: str'
    requires: --reason --target order_id user
  windfall reindex:
    --data: Path
    --json: bool, default False
    requires: nothing
  windfall repair:
    --data: Path
    --dry-run: bool, default False
    --json: bool, default False
    --wait: float, default 60
    requires: nothing
  windfall reshard:
    --data: Path
    --databases: int
    --json: bool, default False
    requires: --databases
  windfall resume:
    --json: bool, default False
    --reason: str, default ''
    --target: str, from $WINDFALL_TARGET
    argument 1: 'activity_id: str'
    requires: --target activity_id
  windfall reveal:
    --json: bool, default False
    --reason: str, default ''
    --target: str, from $WINDFALL_TARGET
    --version: int, default 0
    argument 1: 'strategy_id: str'
    requires: --target strategy_id
  windfall schema:
    requires: nothing
  windfall search:
    --activity: str, default ''
    --award: str, default ''
    --campaign: str, default ''
    --csv: bool, default False
    --from: str, default ''
    --json: bool, default False
    --kind: choice, repeatable
    --kind choices: [draw, grab, exchange, send, compensation, void, grant, refund, redemption, reward, entry, lottery]
    --limit: int
    --packet: str, default ''
    --rank: choice
    --rank choices: [wins, value]
    --target: str, from $WINDFALL_TARGET
    --timezone: str, default ''
    --to: str, default ''
    --unit: str, default 'points'
    --user: str, default ''
    --xlsx: Path
    requires: --target
  windfall serve:
    --insecure: bool, default False
    argument 1: 'names: list[str], repeatable'
    requires: names
  windfall shop:
    --campaign: str, default ''
    --json: bool, default False
    --segment: list[str], repeatable
    --target: str, from $WINDFALL_TARGET
    --user: str, default ''
    requires: --target
  windfall simulate:
    --activity: str, default ''
    --amount: int, default 0
    --days: int
    --draws: int, default 10
    --json: bool, default False
    --plot: Path
    --rebates: bool, default False
    --seed: int, default 0
    --segment: str, default ''
    --users: int, default 10000
    argument 1: 'file: Path'
    requires: file
  windfall statement:
    --campaign: str, default ''
    --csv: bool, default False
    --from: str, default ''
    --json: bool, default False
    --target: str, from $WINDFALL_TARGET
    --timezone: str, default ''
    --to: str, default ''
    --xlsx: Path
    requires: --target
  windfall token:
    --role: list[str], repeatable
    --segment: list[str], repeatable
    --subject: str
    --ttl: str, default '1h'
    requires: --role --subject
  windfall totals:
    --by: choice
    --by choices: [hour, day]
    --from: str, default ''
    --json: bool, default False
    --target: str, from $WINDFALL_TARGET
    --timezone: str, default ''
    --to: str, default ''
    argument 1: 'activity: str'
    requires: --target activity
  windfall unfreeze:
    --column: str, default ''
    --dry-run: bool, default False
    --encoding: str, default ''
    --from: Path
    --json: bool, default False
    --keep-all: bool, default False
    --keep-row: list[int], repeatable
    --reason: str
    --request-id: str, default ''
    --sheet: str, default ''
    --skip-row: list[int], repeatable
    --target: str, from $WINDFALL_TARGET
    argument 1: 'user: str, default '''''
    requires: --reason --target
  windfall user:
    --all: bool, default False
    --json: bool, default False
    --limit: int, default 10
    --request-id: str, default ''
    --target: str, from $WINDFALL_TARGET
    argument 1: 'user_id: str'
    requires: --target user_id
  windfall verify:
    --activity: str, default ''
    --alias: str, default ''
    --commitment: list[str], repeatable
    --entrants-digest: str, default ''
    --json: bool, default False
    --lottery: str, default ''
    --rules-commitment: list[str], repeatable
    --save: Path
    --target: str, default '', from $WINDFALL_TARGET
    --user: str, default ''
    argument 1: 'file: Path'
    requires: nothing
  windfall wins:
    requires: nothing
  windfall wins compensate:
    --amount: int
    --confirm-not-delivered: bool, default False
    --json: bool, default False
    --reason: str, default ''
    --request-id: str, default ''
    --target: str, from $WINDFALL_TARGET
    --unit: str, default 'points'
    argument 1: 'user: str'
    argument 2: 'draw_id: str'
    requires: --amount --target draw_id user
  windfall wins list:
    --campaign: str, default ''
    --csv: bool, default False
    --held: bool, default False
    --json: bool, default False
    --target: str, from $WINDFALL_TARGET
    --xlsx: Path
    argument 1: 'state: choice'
    requires: --target state
    state choices: [pending, failed, unclaimed, claimed, expired, compensated, voided]
  windfall wins resend:
    --json: bool, default False
    --reason: str, default ''
    --request-id: str, default ''
    --target: str, from $WINDFALL_TARGET
    argument 1: 'user: str'
    argument 2: 'draw_id: str'
    requires: --target draw_id user
  windfall wins retry:
    --json: bool, default False
    --reason: str, default ''
    --request-id: str, default ''
    --target: str, from $WINDFALL_TARGET
    argument 1: 'user: str'
    argument 2: 'draw_id: str'
    requires: --target draw_id user
  windfall wins ship:
    --carrier: str, default ''
    --correct: bool, default False
    --dry-run: bool, default False
    --encoding: str, default ''
    --from: Path
    --ignore-address: bool, default False
    --json: bool, default False
    --reason: str, default ''
    --request-id: str, default ''
    --sheet: str, default ''
    --skip-row: list[int], repeatable
    --target: str, from $WINDFALL_TARGET
    --tracking: str, default ''
    --tracking-column: str, default ''
    argument 1: 'user: str'
    argument 2: 'draw_id: str'
    requires: --target
  windfall wins void:
    --activity: str, default ''
    --all: bool, default False
    --dry-run: bool, default False
    --json: bool, default False
    --reason: str
    --request-id: str, default ''
    --restock: bool, default False
    --target: str, from $WINDFALL_TARGET
    --yes: bool, default False
    argument 1: 'user: str'
    argument 2: 'draw_ids: list[str], repeatable'
    requires: --reason --target user
generated modules:
- windfall.api.access.v1.access_pb2
- windfall.api.activity.v1.activity_pb2
- windfall.api.activity.v1.activity_pb2_grpc
- windfall.api.activity.v1.events_pb2
- windfall.api.activity.v1.lottery_pb2
- windfall.api.admin.v1.admin_pb2
- windfall.api.admin.v1.admin_pb2_grpc
- windfall.api.award.v1.award_pb2
- windfall.api.award.v1.award_pb2_grpc
- windfall.api.award.v1.events_pb2
- windfall.api.catalog.v1.catalog_pb2
- windfall.api.credit.v1.credit_pb2
- windfall.api.credit.v1.credit_pb2_grpc
- windfall.api.credit.v1.events_pb2
- windfall.api.errors.v1.errors_pb2
- windfall.api.events.v1.events_pb2
- windfall.api.query.v1.query_pb2
- windfall.api.query.v1.query_pb2_grpc
- windfall.api.rebate.v1.events_pb2
- windfall.api.rebate.v1.rebate_pb2
- windfall.api.rebate.v1.rebate_pb2_grpc
- windfall.api.redpacket.v1.events_pb2
- windfall.api.redpacket.v1.redpacket_pb2
- windfall.api.redpacket.v1.redpacket_pb2_grpc
- windfall.api.strategy.v1.strategy_pb2
- windfall.api.strategy.v1.strategy_pb2_grpc
metrics:
  windfall_batch_size:
    buckets: [1.0, 2.0, 5.0, 10.0, 25.0, 50.0, 100.0, 250.0, 1000.0, .inf]
    labels: [service, use_case]
    type: histogram
  windfall_clock_wrong:
    labels: []
    type: gauge
  windfall_codes_withdrawn:
    labels: []
    type: gauge
  windfall_consumer_lag:
    labels: [service]
    type: gauge
  windfall_dead_letters:
    labels: [service]
    type: gauge
  windfall_event_gaps:
    labels: [service]
    type: gauge
  windfall_exchanges:
    labels: [outcome]
    type: counter
  windfall_outbox_age_seconds:
    labels: [service, database]
    type: gauge
  windfall_redis_failures:
    labels: []
    type: counter
  windfall_rpc_seconds:
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, .inf]
    labels: [service, rpc, reason]
    type: histogram
  windfall_stock_left:
    labels: [kind, owner, id]
    type: gauge
  windfall_stock_limit:
    labels: [kind, owner, id]
    type: gauge
  windfall_toggles_ignored:
    labels: []
    type: gauge
  windfall_unfinished_age_seconds:
    labels: [service, table]
    type: gauge
  windfall_viewers:
    labels: []
    type: gauge
  windfall_viewers_dropped:
    labels: []
    type: counter
  windfall_wins_waiting:
    labels: [why]
    type: gauge
  windfall_zookeeper_connected:
    labels: []
    type: gauge
python:
  windfall.client:
    AsyncClient:
      (bases): [Generic]
      __aenter__: async def (self)
      __aexit__: async def (self, *_)
      __init__: def (self, target=DEFAULT_TARGET, *, origin='', timeout=DEFAULT_TIMEOUT_SECONDS, attempts=MOST_ATTEMPTS, token='', tls=None)
      activity: attribute
      admin: attribute
      award: attribute
      close: async def (self)
      credit: attribute
      query: attribute
      rebate: attribute
      redpacket: attribute
      strategy: attribute
    Client:
      (bases): [Generic]
      __enter__: def (self)
      __exit__: def (self, *_)
      __init__: def (self, target=DEFAULT_TARGET, *, origin='', timeout=DEFAULT_TIMEOUT_SECONDS, attempts=MOST_ATTEMPTS, token='', tls=None)
      activity: attribute
      admin: attribute
      award: attribute
      close: def (self)
      credit: attribute
      query: attribute
      rebate: attribute
      redpacket: attribute
      strategy: attribute
    DEFAULT_TARGET: 127.0.0.1:50051
    DEFAULT_TIMEOUT_SECONDS: 10.0
    MOST_ATTEMPTS: 5
    Tls:
      (bases): [NamedTuple]
      (fields): ca, cert, key
      ca: null
      cert: null
      credentials: def (self)
      key: null
      of: def (cls, given)
  windfall.client.activity:
    Activity:
      (bases): [Generic, Stub]
      batch_draw: Rpc(pb.BatchDrawRequest, pb.BatchDrawResponse)
      cancel_lottery: Rpc(lottery_pb2.CancelLotteryRequest, lottery_pb2.CancelLotteryResponse)
      close_lottery: Rpc(lottery_pb2.CloseLotteryRequest, lottery_pb2.CloseLotteryResponse)
      count_draws: Rpc(pb.CountDrawsRequest, pb.CountDrawsResponse)
      drain_version: Rpc(pb.DrainVersionRequest, pb.DrainVersionResponse)
      draw: Rpc(pb.DrawRequest, pb.DrawResponse)
      draw_lottery: Rpc(lottery_pb2.DrawLotteryRequest, lottery_pb2.DrawLotteryResponse)
      end_campaign: Rpc(pb.EndCampaignRequest, pb.EndCampaignResponse)
      enter_lottery: Rpc(lottery_pb2.EnterLotteryRequest, lottery_pb2.EnterLotteryResponse)
      exchange: Rpc(pb.ExchangeRequest, pb.ExchangeResponse)
      get_activity: Rpc(pb.GetActivityRequest, pb.GetActivityResponse)
      get_draw: Rpc(pb.GetDrawRequest, pb.GetDrawResponse)
      get_drawn_versions: Rpc(pb.GetDrawnVersionsRequest, pb.GetDrawnVersionsResponse)
      get_item: Rpc(pb.GetItemRequest, pb.GetItemResponse)
      get_lottery: Rpc(lottery_pb2.GetLotteryRequest, lottery_pb2.GetLotteryResponse)
      get_quota: Rpc(pb.GetQuotaRequest, pb.GetQuotaResponse)
      get_sku: Rpc(pb.GetSkuRequest, pb.GetSkuResponse)
      grant_draws: Rpc(pb.GrantDrawsRequest, pb.GrantDrawsResponse)
      import_entrants: Rpc(lottery_pb2.ImportEntrantsRequest, lottery_pb2.ImportEntrantsResponse)
      list_activities: Listing(pb.ListActivitiesRequest, pb.Activity)
      list_draws: Listing(pb.ListDrawsRequest, pb.DrawRecord)
      list_items: Listing(pb.ListItemsRequest, pb.ItemListing)
      list_lotteries: Listing(lottery_pb2.ListLotteriesRequest, lottery_pb2.LotteryListing)
      list_lottery_entrants: Listing(lottery_pb2.ListLotteryEntrantsRequest, lottery_pb2.Entrant)
      list_lottery_entries: Listing(lottery_pb2.ListLotteryEntriesRequest, lottery_pb2.LotteryEntry)
      list_lottery_winners: Listing(lottery_pb2.ListLotteryWinnersRequest, lottery_pb2.LotteryWinner)
      list_prizes: Rpc(pb.ListPrizesRequest, pb.ListPrizesResponse)
      list_quotas: Listing(pb.ListQuotasRequest, pb.ActivityQuota)
      list_redemptions: Listing(pb.ListRedemptionsRequest, pb.Redemption)
      list_sku_orders: Listing(pb.ListSkuOrdersRequest, pb.SkuOrder)
      list_skus: Listing(pb.ListSkusRequest, pb.SkuListing)
      pause_activity: Rpc(pb.PauseActivityRequest, pb.PauseActivityResponse)
      put_activity: Rpc(pb.PutActivityRequest, pb.PutActivityResponse)
      put_item: Rpc(pb.PutItemRequest, pb.PutItemResponse)
      put_lottery: Rpc(lottery_pb2.PutLotteryRequest, lottery_pb2.PutLotteryResponse)
      redeem: Rpc(pb.RedeemRequest, pb.RedeemResponse)
      refund_exchange: Rpc(pb.RefundExchangeRequest, pb.RefundExchangeResponse)
      replace_winner: Rpc(lottery_pb2.ReplaceWinnerRequest, lottery_pb2.ReplaceWinnerResponse)
      resume_activity: Rpc(pb.ResumeActivityRequest, pb.ResumeActivityResponse)
      return_item: Rpc(pb.ReturnItemRequest, pb.ReturnItemResponse)
      revoke_draws: Rpc(pb.RevokeDrawsRequest, pb.RevokeDrawsResponse)
  windfall.client.admin:
    Admin:
      (bases): [Generic, Stub]
      apply_freezes: Rpc(pb.ApplyFreezesRequest, pb.ApplyFreezesResponse)
      describe_sources: Rpc(pb.DescribeSourcesRequest, pb.DescribeSourcesResponse)
      discard_dead_letter: Rpc(pb.DiscardDeadLetterRequest, pb.DiscardDeadLetterResponse)
      erase_user_data: Rpc(pb.EraseUserDataRequest, pb.EraseUserDataResponse)
      find_request: Rpc(pb.FindRequestRequest, pb.FindRequestResponse)
      get_caller: Rpc(pb.GetCallerRequest, pb.GetCallerResponse)
      get_dead_letter: Rpc(pb.GetDeadLetterRequest, pb.GetDeadLetterResponse)
      get_toggle: Rpc(pb.GetToggleRequest, pb.GetToggleResponse)
      list_dead_letters: Listing(pb.ListDeadLettersRequest, pb.DeadLetter)
      list_log_entries: Listing(pb.ListLogEntriesRequest, pb.LogEntry)
      list_toggles: Listing(pb.ListTogglesRequest, pb.Toggle)
      replay_dead_letter: Rpc(pb.ReplayDeadLetterRequest, pb.ReplayDeadLetterResponse)
      set_toggle: Rpc(pb.SetToggleRequest, pb.SetToggleResponse)
      sum_records: Rpc(pb.SumRecordsRequest, pb.SumRecordsResponse)
      unset_toggle: Rpc(pb.UnsetToggleRequest, pb.UnsetToggleResponse)
  windfall.client.attempts:
    Attempts:
      __init__: def (self, method, request, address, most, timeout, is_closed, _started=time.monotonic(), _failures=list(), _pause=_FIRST_PAUSE_SECONDS)
      address: attribute
      begin: def (self)
      finish: def (self, response)
      is_closed: attribute
      make_last: def (self)
      method: attribute
      most: attribute
      pause_after: def (self, failure)
      request: attribute
      timeout: attribute
  windfall.client.award:
    Award:
      (bases): [Generic, Stub]
      add_codes: Rpc(pb.AddCodesRequest, pb.AddCodesResponse)
      cancel_redemption: Rpc(pb.CancelRedemptionRequest, pb.CancelRedemptionResponse)
      claim_win: Rpc(pb.ClaimWinRequest, pb.ClaimWinResponse)
      compensate_win: Rpc(pb.CompensateWinRequest, pb.CompensateWinResponse)
      count_free_codes: Rpc(pb.CountFreeCodesRequest, pb.CountFreeCodesResponse)
      get_award: Rpc(pb.GetAwardRequest, pb.GetAwardResponse)
      get_code_pool: Rpc(pb.GetCodePoolRequest, pb.GetCodePoolResponse)
      get_win: Rpc(pb.GetWinRequest, pb.GetWinResponse)
      grant_award: Rpc(pb.GrantAwardRequest, pb.GrantAwardResponse)
      list_awards: Listing(pb.ListAwardsRequest, pb.Award)
      list_deliveries: Listing(pb.ListDeliveriesRequest, pb.Win)
      list_wins: Listing(pb.ListWinsRequest, pb.Win)
      put_award: Rpc(pb.PutAwardRequest, pb.PutAwardResponse)
      reserve_codes: Rpc(pb.ReserveCodesRequest, pb.ReserveCodesResponse)
      retry_delivery: Rpc(pb.RetryDeliveryRequest, pb.RetryDeliveryResponse)
      ship_win: Rpc(pb.ShipWinRequest, pb.ShipWinResponse)
      void_win: Rpc(pb.VoidWinRequest, pb.VoidWinResponse)
      withdraw_codes: Rpc(pb.WithdrawCodesRequest, pb.WithdrawCodesResponse)
  windfall.client.credit:
    Credit:
      (bases): [Generic, Stub]
      claw_back: Rpc(pb.ClawBackRequest, pb.ClawBackResponse)
      erase_user: Rpc(pb.EraseUserRequest, pb.EraseUserResponse)
      freeze_users: Rpc(pb.FreezeUsersRequest, pb.FreezeUsersResponse)
      get_balance: Rpc(pb.GetBalanceRequest, pb.GetBalanceResponse)
      get_budget: Rpc(pb.GetBudgetRequest, pb.GetBudgetResponse)
      get_budget_updates: Rpc(pb.GetBudgetUpdatesRequest, pb.GetBudgetUpdatesResponse)
      get_unit: Rpc(pb.GetUnitRequest, pb.GetUnitResponse)
      grant: Rpc(pb.GrantRequest, pb.GrantResponse)
      list_balances: Listing(pb.ListBalancesRequest, pb.Balance)
      list_budgets: Listing(pb.ListBudgetsRequest, pb.Budget)
      list_entries: Listing(pb.ListEntriesRequest, pb.Entry)
      list_frozen_users: Listing(pb.ListFrozenUsersRequest, pb.FrozenUser)
      list_history: Listing(pb.ListHistoryRequest, pb.HistoryEntry)
      list_units: Listing(pb.ListUnitsRequest, pb.Unit)
      put_budget: Rpc(pb.PutBudgetRequest, pb.PutBudgetResponse)
      put_unit: Rpc(pb.PutUnitRequest, pb.PutUnitResponse)
      reclaim: Rpc(pb.ReclaimRequest, pb.ReclaimResponse)
      refill_budget: Rpc(pb.RefillBudgetRequest, pb.RefillBudgetResponse)
      refund: Rpc(pb.RefundRequest, pb.RefundResponse)
      spend: Rpc(pb.SpendRequest, pb.SpendResponse)
      unfreeze_users: Rpc(pb.UnfreezeUsersRequest, pb.UnfreezeUsersResponse)
  windfall.client.keepalive:
    HEALTH_CHECK: /grpc.health.v1.Health/Check
    LONGEST_SAFE_CALL_SECONDS: 120
    Pings:
      (bases): [Enum]
      FEW: few
      NONE: none
      UNLIMITED: unlimited
      channel_options: def (self)
    may_last_long: def (timeout)
  windfall.client.query:
    Query:
      (bases): [Generic, Stub]
      get_totals: Rpc(pb.GetTotalsRequest, pb.GetTotalsResponse)
      list_user_packets: Listing(pb.ListUserPacketsRequest, pb.Record)
      rank_users: Rpc(pb.RankUsersRequest, pb.RankUsersResponse)
      search_records: Listing(pb.SearchRecordsRequest, pb.Record)
      watch_wins: Stream(pb.WatchWinsRequest, pb.WatchWinsResponse)
  windfall.client.rebate:
    Rebate:
      (bases): [Generic, Stub]
      adjust_budget: Rpc(pb.AdjustBudgetRequest, pb.AdjustBudgetResponse)
      check_in: Rpc(pb.CheckInRequest, pb.CheckInResponse)
      close_rebates: Rpc(pb.CloseRebatesRequest, pb.CloseRebatesResponse)
      get_check_in: Rpc(pb.GetCheckInRequest, pb.GetCheckInResponse)
      get_check_in_calendar: Rpc(pb.GetCheckInCalendarRequest, pb.GetCheckInCalendarResponse)
      get_rebate: Rpc(pb.GetRebateRequest, pb.GetRebateResponse)
      list_rebate_orders: Listing(pb.ListRebateOrdersRequest, pb.RebateOrder)
      list_rebates: Listing(pb.ListRebatesRequest, pb.Rebate)
      list_tasks: Listing(pb.ListTasksRequest, pb.TaskProgress)
      make_up_check_in: Rpc(pb.MakeUpCheckInRequest, pb.MakeUpCheckInResponse)
      put_rebate: Rpc(pb.PutRebateRequest, pb.PutRebateResponse)
      report_behavior: Rpc(pb.ReportBehaviorRequest, pb.ReportBehaviorResponse)
      reverse_behavior: Rpc(pb.ReverseBehaviorRequest, pb.ReverseBehaviorResponse)
  windfall.client.redpacket:
    RedPacket:
      (bases): [Generic, Stub]
      batch_get_packets: Rpc(pb.BatchGetPacketsRequest, pb.BatchGetPacketsResponse)
      batch_grab: Rpc(pb.BatchGrabRequest, pb.BatchGrabResponse)
      close_packet: Rpc(pb.ClosePacketRequest, pb.ClosePacketResponse)
      close_rains: Rpc(pb.CloseRainsRequest, pb.CloseRainsResponse)
      find_funded_rains: Rpc(pb.FindFundedRainsRequest, pb.FindFundedRainsResponse)
      get_packet: Rpc(pb.GetPacketRequest, pb.GetPacketResponse)
      get_rain: Rpc(pb.GetRainRequest, pb.GetRainResponse)
      grab: Rpc(pb.GrabRequest, pb.GrabResponse)
      list_grabs: Listing(pb.ListGrabsRequest, pb.Grab)
      list_rains: Listing(pb.ListRainsRequest, pb.Rain)
      put_rain: Rpc(pb.PutRainRequest, pb.PutRainResponse)
      send: Rpc(pb.SendRequest, pb.SendResponse)
  windfall.client.strategy:
    Strategy:
      (bases): [Generic, Stub]
      adjust_budget: Rpc(pb.AdjustBudgetRequest, pb.AdjustBudgetResponse)
      batch_roll: Rpc(pb.BatchRollRequest, pb.BatchRollResponse)
      get_current_version: Rpc(pb.GetCurrentVersionRequest, pb.GetCurrentVersionResponse)
      get_odds: Rpc(pb.GetOddsRequest, pb.GetOddsResponse)
      get_stock: Rpc(pb.GetStockRequest, pb.GetStockResponse)
      get_strategy: Rpc(pb.GetStrategyRequest, pb.GetStrategyResponse)
      get_version: Rpc(pb.GetVersionRequest, pb.GetVersionResponse)
      get_version_award: Rpc(pb.GetVersionAwardRequest, pb.GetVersionAwardResponse)
      get_version_with_seed: Rpc(pb.GetVersionWithSeedRequest, pb.GetVersionWithSeedResponse)
      list_blacklist_entries: Listing(pb.ListBlacklistEntriesRequest, pb.BlacklistEntry)
      list_stocks: Listing(pb.ListStocksRequest, pb.Stock)
      list_strategies: Listing(pb.ListStrategiesRequest, pb.Strategy)
      list_versions: Listing(pb.ListVersionsRequest, pb.Version)
      put_stock: Rpc(pb.PutStockRequest, pb.PutStockResponse)
      put_strategy: Rpc(pb.PutStrategyRequest, pb.PutStrategyResponse)
      reserve_stock: Rpc(pb.ReserveStockRequest, pb.ReserveStockResponse)
      retire_version: Rpc(pb.RetireVersionRequest, pb.RetireVersionResponse)
      return_stock: Rpc(pb.ReturnStockRequest, pb.ReturnStockResponse)
      reveal_seed: Rpc(pb.RevealSeedRequest, pb.RevealSeedResponse)
      update_blacklist: Rpc(pb.UpdateBlacklistRequest, pb.UpdateBlacklistResponse)
  windfall.client.stub:
    Listing:
      (bases): [Generic]
      __get__: def (self, stub, owner)
      __init__: def (self, request, item)
      method: attribute
    Rpc:
      (bases): [Generic]
      __get__: def (self, stub, owner)
      __init__: def (self, request, response)
      method: attribute
    Stream:
      (bases): [Generic]
      __get__: def (self, stub, owner)
      __init__: def (self, request, response)
      method: attribute
    Stub:
      (bases): [Generic]
      __init__: def (self, transport)
      transport: attribute
  windfall.client.target:
    Target:
      __init__: def (self, text)
      address: def (self, service)
      admin_choices: def (self)
      knows: def (self, service)
  windfall.client.transport:
    AsyncTransport:
      __init__: def (self, target, origin, timeout, attempts, token, tls)
      close: async def (self)
      pages: async def (self, method, request, field)
      send: async def (self, method, request)
      stream: async def (self, method, request)
    SyncTransport:
      __init__: def (self, target, origin, timeout, attempts, token, tls)
      close: def (self)
      pages: def (self, method, request, field)
      send: def (self, method, request)
      stream: def (self, method, request)
    Tls:
      (bases): [NamedTuple]
      (fields): ca, cert, key
      ca: null
      cert: null
      credentials: def (self)
      key: null
      of: def (cls, given)
    Token: attribute
  windfall.errors:
    ATTEMPT_ERRORS: attribute
    ActivityNotOpen:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: 'activity {activity_id!r} is not open: {why}'
    AlreadyRefunded:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: spend {spend_request_id!r} has already been refunded
    DeadlineExceeded:
      (bases): [Exception, Transient, WindfallError]
      code: DEADLINE_EXCEEDED
      template: the deadline passed; send the same request again
    Degraded:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: this is switched off for now, by {toggle}
    DeliveryUncertain:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: a call for win {draw_id!r} got no answer; ask its receiver, then confirm that it was not delivered
    EtagMismatch:
      (bases): [Exception, Refusal, WindfallError]
      code: ABORTED
      template: '{kind} {id!r} has changed since its etag was read'
    InsufficientCredit:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: the balance is {balance}, and {needed} is needed
    Internal:
      (bases): [Exception, WindfallError]
      code: INTERNAL
      template: internal error; the server's log has the cause
    InvalidArgument:
      (bases): [Exception, Refusal, WindfallError]
      code: INVALID_ARGUMENT
      template: '{field}: {problem}'
    ItemNotForSale:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: 'item {item_id!r} is not on sale: {why}'
    ItemSoldOut:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: item {item_id!r} is sold out
    LimitExceeded:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: '{what} would pass the limit of {limit}'
    MakeUpNotAllowed:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: '{day} can''t be made up: {why}'
    NotFound:
      (bases): [Exception, Refusal, WindfallError]
      code: NOT_FOUND
      template: there is no {kind} {id!r}
    NotInSegment:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: '{kind} {id!r} is only for users in these segments: {segments}'
    Outcome: attribute
    Overloaded:
      (bases): [Exception, Transient, WindfallError]
      code: RESOURCE_EXHAUSTED
      template: too much work is waiting; nothing was written
    OwnedByAnotherCampaign:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: '{kind} {id!r} belongs to campaign {campaign!r}'
    PermissionDenied:
      (bases): [Exception, Refusal, WindfallError]
      code: PERMISSION_DENIED
      template: 'not allowed: {why}'
    PriceChanged:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: 'the price has changed: {kind} {id!r} now asks {price}'
    QuotaExhausted:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: the {limit} quota has {left} draws left, and {needed} are needed
    RateLimited:
      (bases): [Exception, Refusal, WindfallError]
      code: RESOURCE_EXHAUSTED
      template: too many {action} calls; try again in {retry_after_ms} ms
    RefundTooLarge:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: '{left} of spend {spend_request_id!r} is left to refund, and {amount} was asked for'
    Refusal:
      (bases): [Exception, WindfallError]
      code: FAILED_PRECONDITION
    ReplayFailed:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: 'event {id!r} still can''t be applied: {cause}'
    RequestCancelled:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: request {request_id!r} was cancelled; use a new request id
    RequestIdReused:
      (bases): [Exception, Refusal, WindfallError]
      code: ALREADY_EXISTS
      template: request id {request_id!r} was first used with other parameters
    SeedRevealed:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: the seed of version {version} of strategy {strategy_id!r} is public
    SkuNotForSale:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: 'SKU {sku_id!r} has no price: it is granted, never sold'
    SkuSoldOut:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: SKU {sku_id!r} is sold out
    StockBelowTaken:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: 'the stock of {id!r} can''t be {stock}: {taken} have been taken'
    Transient:
      (bases): [Exception, WindfallError]
      code: UNKNOWN
    Unauthenticated:
      (bases): [Exception, Refusal, WindfallError]
      code: UNAUTHENTICATED
      template: 'there is no valid token: {why}'
    Unavailable:
      (bases): [Exception, Transient, WindfallError]
      code: UNAVAILABLE
      template: a dependency is unavailable; send the same request again
    UserFrozen:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: user {user_id!r} is frozen
    VersionInUse:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: 'version {version} of strategy {strategy_id!r} is in use: {why}'
    WindfallError:
      (bases): [Exception]
      __init__: def (self, message='', /, **metadata)
      __init_subclass__: def (cls)
      __str__: def (self)
      by_reason: attribute
      code: UNKNOWN
      message: attribute
      metadata: attribute
      reason: UNKNOWN
      request_id: attribute
      request_ids: attribute
      template: ''
    WrongDay:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: today is {today}, not {expected}
    WrongLotteryState:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: 'can''t {action} lottery {lottery_id!r}: it is {state}'
    WrongWinState:
      (bases): [Exception, Refusal, WindfallError]
      code: FAILED_PRECONDITION
      template: 'can''t {action} win {draw_id!r}: it is {state}'
    unknown_outcome: def (error, what)
    unwrap: def (outcome)
  windfall.sharding:
    SLOTS: 1024
    Topology:
      __init__: def (self, databases, tables)
      __str__: def (self)
      database: def (self, slot)
      databases: attribute
      table: def (self, slot)
      tables: attribute
    slot_of: def (key)
    split_name: def (name, index)
  windfall.store.revisions:
    BOOL: attribute
    BYTES: attribute
    ID: attribute
    INT: attribute
    Place:
      (bases): [Flag]
      CATALOG: auto()
      EVERYWHERE: CATALOG | SHARD
      SHARD: auto()
      SPLIT: auto()
      names: def (self, name, *, catalog, tables)
      slotted: attribute
    TEXT: attribute
    add_column: def (table, place, name, kind, *, default)
    add_index: def (table, place, position, columns)
    column: def (name, kind, *, nullable=False)
    create: def (name, place, *columns, key, unique=(), indexes=())
    names: def (name, place)
    refuse_code_before: def (revision)
  windfall.testing: {}
  windfall.testing.plugin:
    windfall_suite: def (tmp_path_factory)
  windfall.testing.suite:
    EmbeddedSuite:
      __enter__: def (self)
      __exit__: def (self, *_)
      __init__: def (self, data)
      apply: def (self, file)
      data: attribute
      settle: def (self)
    SETTLE_SECONDS: 60
  windfall.wire:
    ACTOR_HEADER: windfall-actor
    CALLER_HEADER: windfall-caller
    DETAILS_HEADER: grpc-status-details-bin
    DOMAIN: windfall
    KEEPALIVE_CHECK: keepalive
    ORIGIN_HEADER: windfall-origin
    TOKEN_HEADER: authorization
    batch_errors: def (request, response)
    correct_retried_batch: def (request, response)
    correct_retried_error: def (error)
    from_error_message: def (error)
    from_status: def (failure, address)
    has_side_effects: def (method)
    hide_private_terms: def (award)
    to_error_message: def (error)
    to_status: def (error)
required peers:
  activity: credit strategy
  award: nothing
  credit: nothing
  query: activity award credit strategy
  rebate: activity credit
  redpacket: credit
  strategy: activity award credit
settings:
  WINDFALL_ADDRESS_RETENTION_DAYS: null
  WINDFALL_CALL_ROOM: 1500
  WINDFALL_COMPLETER_DELAY_SECONDS: 5
  WINDFALL_CORS_ORIGINS: ''
  WINDFALL_DATA: null
  WINDFALL_DATABASES: 2
  WINDFALL_DRAIN_SECONDS: 10
  WINDFALL_GATEWAY_LISTEN: 127.0.0.1:50080
  WINDFALL_JWKS_URL: ''
  WINDFALL_JWT_AUDIENCE: windfall
  WINDFALL_JWT_ISSUER: ''
  WINDFALL_JWT_ISSUER_ROLES: ''
  WINDFALL_JWT_OWN_PUBLIC_KEYS: ''
  WINDFALL_JWT_PRIVATE_KEY: null
  WINDFALL_JWT_PUBLIC_KEYS: ''
  WINDFALL_JWT_ROLE_CLAIM: role
  WINDFALL_JWT_SECRETS: ''
  WINDFALL_JWT_SEGMENT_CLAIM: segments
  WINDFALL_KAFKA: ''
  WINDFALL_KAFKA_MIN_INSYNC_REPLICAS: null
  WINDFALL_KAFKA_OPTIONS: '{}'
  WINDFALL_KAFKA_PARTITIONS: 8
  WINDFALL_KAFKA_REPLICATION_FACTOR: null
  WINDFALL_LANE_BATCH: 1000
  WINDFALL_LANE_ROOM: 10000
  WINDFALL_LISTEN: 127.0.0.1:50051
  WINDFALL_MAX_CLOCK_SKEW_SECONDS: 5
  WINDFALL_METRICS_LISTEN: ''
  WINDFALL_MYSQL_URL: ''
  WINDFALL_NAMESPACE: windfall
  WINDFALL_OPENSEARCH_TLS_CA: null
  WINDFALL_OPENSEARCH_URLS: ''
  WINDFALL_PEERS: ''
  WINDFALL_PROBE_LISTEN: ''
  WINDFALL_QUEUE_SECONDS: 3
  WINDFALL_REDIS_CLUSTER: false
  WINDFALL_REDIS_URL: ''
  WINDFALL_SHARD_URLS: ''
  WINDFALL_SUMMARY_DELAY_SECONDS: 120
  WINDFALL_TABLES: 4
  WINDFALL_TIMEZONE: Asia/Shanghai
  WINDFALL_TLS: false
  WINDFALL_TLS_CA: null
  WINDFALL_TLS_CERT: null
  WINDFALL_TLS_CLIENT_CA: null
  WINDFALL_TLS_KEY: null
  WINDFALL_TOKEN: ''
  WINDFALL_UNITS: points,CNY
  WINDFALL_VIEWER_ROOM: 10000
  WINDFALL_WEBHOOKS: ''
  WINDFALL_WEBHOOK_TIMEOUT_SECONDS: 10
  WINDFALL_WEB_LISTEN: ''
  WINDFALL_WORKER_INTERVAL_SECONDS: 1
  WINDFALL_ZOOKEEPER: ''
  WINDFALL_ZOOKEEPER_AUTH: ''
  WINDFALL_ZOOKEEPER_TLS_CA: null
  WINDFALL_ZOOKEEPER_TLS_CERT: null
  WINDFALL_ZOOKEEPER_TLS_KEY: null
toggles:
  degrade.check_in: 'off'
  degrade.draw: 'off'
  degrade.draw.ACTIVITY: 'off'
  degrade.exchange: 'off'
  degrade.grab: 'off'
  degrade.send: 'off'
  gate.exchange: 'on'
  gate.grab: 'on'
  limit.ban: 'off'
  limit.check_in: 'off'
  limit.draw: 'off'
  limit.exchange: 'off'
  limit.grab: 'off'
  limit.send: 'off'
  log.level: info
use_case labels:
  activity:
  - cancel_lottery
  - close_lottery
  - complete
  - complete_entry
  - complete_redemption
  - draw_lottery
  - end
  - enter
  - finish_cancelling
  - import
  - pause
  - put
  - put_items
  - put_lotteries
  - raise
  - record
  - record
  - record_digests
  - redeem
  - refund
  - release
  - replace_winner
  - reserve
  - resume
  - return
  - revoke
  - settle
  - shut_entries
  - start_cancelling
  any service:
  - adjust
  - adopt
  - adopt_total
  - defer_events
  - delete_deferred_events
  - finish_publication
  - forget
  - hand
  - keep
  - keep_only
  - lease
  - lease_summaries
  - log_toggles
  - mark_archived
  - note
  - resolve
  - rewrite
  - save
  - save_latest_times
  - start_history
  - store_summaries
  - write_and_remove
  award: [act, add_codes, allot, apply_freezes, archive, begin, end, expire, grant, hand_over, park, put_all, read_address, record, withdraw_codes]
  credit: [erase, expire, freeze, grant, put_all, put_units, reclaim, refund, spend]
  query: [forget, index, remove]
  rebate: [check_in, close_campaigns, complete_make_up, make_up, put_rebates, refuse_make_up, report, reverse, settle, settle]
  redpacket: [advance, close, declare, expire, grab, open, record, settle]
  strategy: [put_stocks, put_strategies, reserve_shared, retire, return_units, reveal, take_stock, update_blacklists]
