-- Headers that cost a TU more in the last 30 days than in the 30 days before.
SELECT name, round(avgIf(total_us, is_recent) / 1e3, 1) AS now_ms, round(avgIf(total_us, NOT is_recent) / 1e3, 1) AS before_ms,
	round((now_ms - before_ms) * countIf(is_recent) / 1e3, 1) AS added_s
FROM (SELECT build_id, name, total_us FROM btprof.costs WHERE kind = 'header') AS headers
ALL INNER JOIN (
	SELECT id AS build_id, recorded_us >= toUInt32(now() - 30 * 86400) * 1000000 AS is_recent
	FROM btprof.builds WHERE recorded_us >= toUInt32(now() - 60 * 86400) * 1000000
) AS dated USING build_id
GROUP BY name HAVING now_ms > before_ms ORDER BY added_s DESC LIMIT 30
