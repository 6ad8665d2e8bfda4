-- The product's own tables, copied into the warehouse every night.
CREATE TABLE raw.accounts (
  account_id bigint PRIMARY KEY,
  company text NOT NULL,
  plan text NOT NULL,
  region text NOT NULL,
  is_internal boolean NOT NULL
);

CREATE TABLE raw.members (
  member_id bigint PRIMARY KEY,
  account_id bigint NOT NULL,
  email text NOT NULL,
  role text NOT NULL
);

CREATE TABLE raw.payments (
  payment_id text NOT NULL,
  account_id bigint NOT NULL,
  amount_cents bigint NOT NULL,
  status text NOT NULL,
  paid_at timestamptz NOT NULL,
  received_at timestamptz NOT NULL
);

CREATE TABLE raw.decks (
  deck_id bigint PRIMARY KEY,
  member_id bigint NOT NULL,
  slide_count integer NOT NULL,
  created_at timestamptz NOT NULL
);
