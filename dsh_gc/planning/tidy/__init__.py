"""The policy at work: which conversations its rules take, the plan for that, and when it is due."""
