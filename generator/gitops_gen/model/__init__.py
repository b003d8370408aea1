"""Types that the packages share, and the machine catalogue."""
