-- For each link, how many steps feed it and how long those take.
SELECT link.output, count(*) AS inputs, round(sum(input.wall_us) / 1e6, 2) AS inputs_s,
	round(link.wall_us / 1e6, 2) AS link_s
FROM (SELECT DISTINCT producer_id, consumer_id FROM dependencies WHERE build_id = :build)
JOIN invocations link ON link.id = consumer_id AND link.kind = 'link'
JOIN invocations input ON input.id = producer_id
GROUP BY link.id ORDER BY link.wall_us DESC LIMIT 20
