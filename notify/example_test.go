package notify_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/azdrift/azdrift/notify"
)

func Example() {
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message struct{ Title string }
		if err := json.NewDecoder(r.Body).Decode(&message); err == nil {
			fmt.Println(message.Title)
		}
	}))
	defer receiver.Close()

	notifier, err := notify.New(notify.Options{Type: "webhook", URL: receiver.URL})
	if err != nil {
		fmt.Println(err)
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := notifier.Send(ctx, notify.Sample(time.Now())); err != nil {
		fmt.Println(err)
	}
	// Output: Test message: nothing here is real
}
