int not_the_entry(void) { return 0; }
