"""Three brokers, three workers and a producer, under faults that a seed chooses."""
