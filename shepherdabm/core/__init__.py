"""Plain data and its checks: what every other part stands on."""
