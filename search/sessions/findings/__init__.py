"""What went wrong in a session: a miss, and then its consequence.

A miss is a line that a call could have shown, with the cause that `closest` finds by experiment.
`consequences` has those that did harm, `fruitless` the calls that had to be made again, and
`cuts` and `traps` the risks that had no consequence we can see. `investigator` runs them all.
"""
