"""An oTree project that does a turn's job, for benchmarks/throughput.py."""

SESSION_CONFIGS = [{"name": "chat", "app_sequence": ["chat"], "num_demo_participants": 2}]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1, "participation_fee": 0}
LANGUAGE_CODE, REAL_WORLD_CURRENCY_CODE, USE_POINTS = "en", "USD", False
ADMIN_USERNAME, ADMIN_PASSWORD, SECRET_KEY = "admin", None, "only-for-this-benchmark"
