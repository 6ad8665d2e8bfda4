SELECT @p AS previous, @p := amt AS amount FROM o;
