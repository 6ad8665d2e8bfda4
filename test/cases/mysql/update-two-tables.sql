UPDATE orders o JOIN users u ON u.id = o.user_id SET o.email = u.email, u.last_order = o.placed;
