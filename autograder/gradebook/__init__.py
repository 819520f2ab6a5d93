"""Store results and marks, apply the policy, and export to an LMS."""
