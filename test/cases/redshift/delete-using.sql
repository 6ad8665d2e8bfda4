DELETE FROM sales USING staged WHERE sales.id = staged.id;
