"""Defaults that a planner assumes too, since it may not read a run's parameters."""

DOG_SPEED, DOG_NOISE, GRAZING_CHANCE = 1.5, 0.3, 0.05  # those of Strömbom et al. (2014)
