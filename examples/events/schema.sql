CREATE TABLE orders (
    id         text PRIMARY KEY,
    status     text NOT NULL,
    total      numeric(12, 2) NOT NULL CHECK (total >= 0),
    items      jsonb,
    changed_at timestamptz
);
