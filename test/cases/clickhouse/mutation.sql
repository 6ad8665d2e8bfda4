ALTER TABLE users UPDATE email = lower(login) WHERE id = {id:UInt32};
