import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.jayway.jsonpath.Configuration;
import com.jayway.jsonpath.JsonPath;
import com.jayway.jsonpath.PathNotFoundException;
import com.jayway.jsonpath.spi.json.JacksonJsonProvider;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.nifi.attribute.expression.language.Query;
import org.apache.nifi.attribute.expression.language.StandardEvaluationContext;
import org.apache.nifi.expression.AttributeExpression.ResultType;

/** Reads questions, one JSON object a line, and writes each again with NiFi's answer. The first line holds shared values. */
public class Answer {
    static final ObjectMapper JSON = new ObjectMapper();

    public static void main(String[] arguments) throws Exception {
        List<String> lines = Files.readAllLines(Path.of(arguments[0]));
        Map<String, String> shared = JSON.readValue(lines.getFirst(), new TypeReference<>() {});
        List<String> answers = new ArrayList<>(lines.subList(0, 1));
        for (String line : lines.subList(1, lines.size())) {
            Map<String, Object> entry = JSON.readValue(line, new TypeReference<>() {});
            entry.put("outcome", "invalid");
            try {
                if (entry.get("expression") instanceof String text) {
                    expression(text, shared, entry);
                } else if (entry.get("path") instanceof String text) {
                    path(text, shared.get((String) entry.get("document")), entry);
                } else {
                    charset(Charset.forName((String) entry.get("charset")), entry);
                }
                entry.remove("outcome");
            } catch (PathNotFoundException e) {
                entry.put("outcome", "not found");
            } catch (RuntimeException | AssertionError e) {
                // The outcome already says how far it got.
            }
            // Half a surrogate pair becomes a question mark, as it does when NiFi writes it.
            answers.add(new String(JSON.writeValueAsString(entry).getBytes("UTF-8"), "UTF-8"));
        }
        Files.write(Path.of(arguments[1]), answers);
    }

    static void expression(String text, Map<String, String> shared, Map<String, Object> entry) {
        Map<String, String> attributes = new HashMap<>(shared);
        if (entry.get("with") instanceof Map<?, ?> own) {
            own.forEach((name, value) -> attributes.put((String) name, (String) value));
        }
        Query.validateExpression(text, true);
        if (Query.isValidExpression(text) && Query.getResultType(text) == ResultType.BOOLEAN) {
            entry.put("condition", true);
        }
        entry.put("outcome", "failed");
        entry.put("value", Query.prepare(text).evaluateExpressions(new StandardEvaluationContext(attributes), null));
    }

    static void path(String text, String document, Map<String, Object> entry) {
        JsonPath path = JsonPath.compile(text);
        entry.put("outcome", "failed");
        Configuration configuration = Configuration.builder().jsonProvider(new JacksonJsonProvider()).build();
        Object found = JsonPath.using(configuration).parse(document).read(path);
        boolean isContainer = found instanceof Map || found instanceof List;
        entry.put("value", isContainer ? configuration.jsonProvider().toJson(found) : String.valueOf(found));
    }

    static void charset(Charset charset, Map<String, Object> entry) {
        HexFormat hex = HexFormat.of();
        entry.put("value", entry.get("encode") instanceof String text
                ? hex.formatHex(text.getBytes(charset))
                : new String(hex.parseHex((String) entry.get("decode")), charset));
    }
}
