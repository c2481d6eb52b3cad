"""Making recognisers, and the planner's outlook, from simulated runs."""
