"""The experts. Each knows one thing of the target, behind the interface of `base.Expert`."""
