"""What two or more fronts offer, each defined once: a function that takes a `Call` and returns a `Result`.

The parameters before `*` are a tool's input, and the docstring's first paragraph is its description.
"""
