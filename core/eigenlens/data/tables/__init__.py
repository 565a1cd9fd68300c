"""What all table formats share: finding the header, reading numbers, and giving each column a role."""
