"""The parts that several programs share."""
