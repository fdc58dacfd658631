"""Speed, memory and the default settings, measured. The chapter on speed reads them."""
