-- Steps that failed, in any build, with their commands.
SELECT build_id, coalesce(source, output, tool) AS step, exit_code, signal, argv
FROM invocations WHERE failed
ORDER BY start_us DESC LIMIT 20
